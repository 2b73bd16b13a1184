import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def keep_addresses_on_an_upgraded_site(apps, schema_editor):
    """It has always kept them, so only its operator may decide to forget them."""
    if apps.get_model(settings.AUTH_USER_MODEL).objects.exists():
        apps.get_model("privacy", "Retention").objects.create(pk=1, address_days=None)


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ErasedIdentity',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('reader_id', models.BigIntegerField()),
                ('erased_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('reader_id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('erased_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('was_frozen', models.BooleanField()),
                ('was_active', models.BooleanField()),
                ('is_checked', models.BooleanField(db_index=True, default=False)),
            ],
            options={
                'permissions': [('export_reader', "Can download a reader's data"), ('erase_reader', "Can erase a reader's account")],
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Retention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('address_days', models.PositiveIntegerField(blank=True, default=180, help_text='Of sign-ups and wins. Older ones are forgotten for good. Empty keeps them all.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)], verbose_name='days to keep network addresses')),
                ('payee_days', models.PositiveIntegerField(default=1826, help_text='Counted from the payment. Ask your accountant how long you must keep it.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)], verbose_name="days to keep an erased account's paid payee")),
                ('identity_days', models.PositiveIntegerField(default=90, help_text='Make it longer than any reward stays open, so that nobody wins one twice.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)], verbose_name='days to recognise an erased reader')),
            ],
            options={
                'verbose_name': 'how long data is kept',
                'verbose_name_plural': 'how long data is kept',
                'default_permissions': ('view', 'change'),
            },
        ),
        migrations.CreateModel(
            name='PageVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('privacy', 'Privacy notice'), ('rules', 'Site rules'), ('contact', 'Contact us')], max_length=8, verbose_name='page')),
                ('number', models.PositiveIntegerField(editable=False, verbose_name='version')),
                ('english', models.TextField(blank=True, verbose_name='text in English')),
                ('chinese', models.TextField(blank=True, help_text='Both are Markdown. If one is empty, its readers see the other.', verbose_name='text in Chinese')),
                ('published_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='published')),
            ],
            options={
                'verbose_name': 'site page',
                'verbose_name_plural': 'privacy, rules and contact',
                'default_permissions': ('view', 'add', 'change'),
                'constraints': [models.UniqueConstraint(fields=('kind', 'number'), name='one_text_a_version')],
            },
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('way', models.CharField(max_length=16)),
                ('ticked', models.BooleanField()),
                ('given_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reader', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('page', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='privacy.pageversion')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.RunPython(keep_addresses_on_an_upgraded_site, migrations.RunPython.noop),
    ]
