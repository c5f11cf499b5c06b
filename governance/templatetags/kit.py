"""The kit's functions as template tags. Every template has them."""

from django import forms, template

from governance.console.kit import charts, marks, text

register = template.Library()
register.simple_tag(marks.icon)
register.filter(marks.badge)
register.filter(marks.meaning)
register.filter(marks.when)
register.filter(marks.moment)
register.filter(marks.short_id)
register.filter(text.shown)
register.filter(text.excerpt)
register.filter(text.name)
register.inclusion_tag("kit/chart.html")(charts.bar_chart)


@register.filter
def any_filled(fields: list[forms.BoundField]) -> bool:
    return any(field.value() for field in fields)
