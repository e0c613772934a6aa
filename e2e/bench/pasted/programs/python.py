"""Renders a template with pallets/jinja, and fails at a later call each time."""
import sys
import traceback

sys.path.insert(0, sys.argv[1] + "/src")
import jinja2

SOURCE = """{% macro row(x) %}{{ x.name|title }}{% endmacro %}{% set n = items|length %}
{% for x in items|sort(attribute='name') if x.size > 1 %}{{ loop.index }} {{ row(x) }}{% else %}none{% endfor %}
{% if n is even and n > 0 %}{{ items|map(attribute='size')|sum }}{% endif %}"""


def run(stop):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += "/jinja2/" in frame.f_code.co_filename
        if calls == stop:
            raise RuntimeError("stopped")

    sys.settrace(count)
    try:
        jinja2.Environment().from_string(SOURCE).render(items=[{"name": "a", "size": 2}, {"name": "b", "size": 3}])
    except RuntimeError:
        print(traceback.format_exc() + "====")
    finally:
        sys.settrace(None)
    return calls


total = run(-1)
for n in range(1, 41):
    run(n * total // 41)
