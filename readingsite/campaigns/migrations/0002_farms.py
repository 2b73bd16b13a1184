import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='plan',
            name='verified_only',
            field=models.BooleanField(default=False, help_text="By a phone number, WeChat or a host's word. Without this, one person can sign up many times and take it all.", verbose_name='verified accounts only'),
        ),
        migrations.AddField(
            model_name='plan',
            name='wins_per_address',
            field=models.PositiveSmallIntegerField(blank=True, default=0, help_text='0 means no limit. A mobile carrier, a campus or an office puts many people behind one address, so a low number turns honest readers away. Try a twentieth of the stock, and at least 5.', validators=[django.core.validators.MaxValueValidator(1000)], verbose_name='most wins from one network address'),
        ),
    ]
