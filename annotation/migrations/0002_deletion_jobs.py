from typing import Any

from django.db import migrations


def follow_the_function(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(editor.connection.alias)
    jobs.filter(function="annotation.erasure.run_deletion").update(
        function="annotation.deletion.run_deletion"
    )


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial"), ("jobs", "0002_job_result")]
    operations = [migrations.RunPython(follow_the_function)]
