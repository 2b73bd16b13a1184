from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_phones'),
    ]

    operations = [
        migrations.CreateModel(
            name='SendingCount',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('day', models.DateField()),
                ('sent', models.PositiveIntegerField(default=0)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='SentCode',
            fields=[
                ('recipient', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('code', models.CharField(max_length=64)),
                ('sent_at', models.DateTimeField()),
                ('tries', models.PositiveSmallIntegerField(default=0)),
                ('used_by', models.CharField(blank=True, max_length=64)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AlterModelOptions(
            name='user',
            options={'permissions': [('freeze_user', 'Can freeze and unfreeze a reader'), ('give_link', 'Can give a reader a one-time link')], 'verbose_name': 'account', 'verbose_name_plural': 'accounts'},
        ),
    ]
