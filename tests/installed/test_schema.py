"""A new installation takes its tables from the models, and an old one from the migrations."""

import json

DESCRIBE = """
import json
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
look, cursor = connection.introspection, connection.cursor()
tables = {}
# Django gives this unused table a wider id when it migrates.
for table in set(look.table_names()) - {"auth_group_permissions"}:
    columns, rules = look.get_table_description(cursor, table), look.get_constraints(cursor, table)
    tables[table] = [
        sorted((c.name, c.type_code, c.null_ok, str(c.default)) for c in columns),
        sorted(json.dumps(each, sort_keys=True) for each in rules.values()),
    ]
print(json.dumps([tables, sorted(MigrationRecorder(connection).applied_migrations())]))
"""


def test_a_new_database_is_what_the_migrations_would_have_made(installing):
    schemas = []
    for command in (("campaign", "list"), ("migrate",)):
        with installing() as site:
            assert site.attempt(*command).returncode == 0
            schemas.append(json.loads(site.attempt("shell", "--no-imports", "-c", DESCRIBE).stdout))
    assert len(schemas[0][0]) > 25
    assert schemas[0] == schemas[1]
