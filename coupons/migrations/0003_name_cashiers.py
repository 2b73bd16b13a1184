from django.db import migrations

CHUNK = 500
FIELDS = {"redeem": "cashier_id", "roll_back": "rolled_back_by_id"}


def name_cashiers(apps, schema_editor):
    """The action log already knows who made each redemption, and who rolled it back."""
    database = schema_editor.connection.alias
    actions = apps.get_model("accounts", "Action").objects.using(database)
    redemptions = apps.get_model("coupons", "Redemption").objects.using(database)
    last = 0
    while ids := list(redemptions.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:CHUNK]):
        keys, deeds = {f"coupons.redemption:{pk}": pk for pk in ids}, {}
        logged = actions.filter(target_key__in=keys, kind__in=FIELDS)
        for kind, actor_id, key in logged.values_list("kind", "actor_id", "target_key"):
            deeds.setdefault((FIELDS[kind], actor_id), []).append(keys[key])
        for (field, actor_id), done in deeds.items():
            redemptions.filter(pk__in=done).update(**{field: actor_id})
        last = ids[-1]


class Migration(migrations.Migration):
    dependencies = [("coupons", "0002_shops")]

    operations = [migrations.RunPython(name_cashiers, migrations.RunPython.noop)]
