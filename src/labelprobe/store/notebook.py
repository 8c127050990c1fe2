"""A run's findings, as a notebook shows them."""

from pathlib import Path

from jinja2 import Environment

from labelprobe.store.record import RunInfo

_TEMPLATE = """
<div class="tex2jax_ignore mathjax_ignore">
{% for finding in findings %}
  {% if "text" in finding %}
  {% if "question" in finding %}<p><b>{{ finding.question }}</b></p>{% endif %}
  <p dir="auto">{% if finding.is_warning %}<b>Warning:</b> {% endif %}{{ finding.text }}</p>
  {% else %}
  <p><b>{{ finding.title }}</b></p>
  <table style="white-space: pre-line">
    <tr>{% for name in finding.header %}<th>{{ name }}</th>{% endfor %}</tr>
    {% for row in finding.rows %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>{% endfor %}
  </table>
  {% endif %}
{% endfor %}
<p>Report: <code>{{ report }}</code></p>
</div>
"""


def findings_html(report: Path, info: RunInfo) -> str:
    """What the run printed when it finished, or why there is nothing to show."""
    findings = info.get("findings")
    if info.get("status") in ("running", "clearing"):
        findings = [{"text": "This run has not finished. Run its command again to resume it."}]
    elif findings is None:
        findings = [{"text": "To see this run's findings here, redraw it with labelprobe.report."}]
    return Environment(autoescape=True).from_string(_TEMPLATE).render(findings=findings, report=report)
