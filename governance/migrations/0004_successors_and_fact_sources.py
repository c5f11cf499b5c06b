from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0003_oracle"),
    ]

    operations = [
        migrations.AddField(
            model_name="fact",
            name="source",
            field=models.CharField(
                blank=True,
                choices=[
                    ("user", "User"),
                    ("assistant", "Assistant"),
                    ("tool", "Tool"),
                    ("web", "Web"),
                    ("document", "Document"),
                    ("email", "Email"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["superseded_by"], name="ma_memory_successor"),
        ),
    ]
