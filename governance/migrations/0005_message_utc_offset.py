from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0004_successors_and_fact_sources"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="utc_offset",
            field=models.SmallIntegerField(default=0, null=True),
        ),
    ]
