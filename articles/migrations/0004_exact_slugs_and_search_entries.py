from django.db import migrations

from articles.search import entry_values


def make_slugs_exact(apps, schema_editor):
    """MariaDB's default collation takes all characters beyond U+FFFF for one. SQLite is exact already."""
    if schema_editor.connection.vendor == "mysql":
        for table in ("articles_article", "articles_formerslug"):
            schema_editor.execute(
                f"ALTER TABLE {table} MODIFY slug varchar(100) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL"
            )


def make_search_entries(apps, schema_editor):
    """Carries on from where it was, if it is interrupted."""
    articles, entries = (apps.get_model("articles", name).objects for name in ("Article", "SearchEntry"))
    for pk in list(articles.filter(search_entry=None).values_list("pk", flat=True)):
        entries.create(article_id=pk, **entry_values(**articles.values("title", "summary", "body").get(pk=pk)))


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("articles", "0003_former_slugs_and_search")]

    operations = [
        migrations.RunPython(make_slugs_exact, migrations.RunPython.noop),
        migrations.RunPython(make_search_entries, migrations.RunPython.noop),
    ]
