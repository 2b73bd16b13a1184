from django.db import migrations, models


def verify_wechat_accounts(apps, schema_editor):
    database = schema_editor.connection.alias
    connected = apps.get_model("socialaccount", "SocialAccount").objects.filter(provider="weixin")
    accounts = apps.get_model("accounts", "User").objects.using(database)
    accounts.filter(pk__in=connected.values("user")).update(is_verified=True)


class Migration(migrations.Migration):

    dependencies = [
        ('socialaccount', '0001_initial'),
        ('accounts', '0004_username_keys'),
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='is_verified',
            field=models.BooleanField(db_default=False, default=False, editable=False, verbose_name='verified'),
        ),
        migrations.AddField(
            model_name='user',
            name='phone',
            field=models.CharField(blank=True, editable=False, max_length=16, null=True, unique=True, verbose_name='phone number'),
        ),
        migrations.AddConstraint(
            model_name='user',
            constraint=models.CheckConstraint(condition=models.Q(('phone', None), ('is_verified', True), _connector='OR'), name='a_phone_verifies'),
        ),
        migrations.RunPython(verify_wechat_accounts, migrations.RunPython.noop),
    ]
