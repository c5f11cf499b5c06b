"""The kit's functions as template tags. Every template has them."""

from django import template

from governance.console.kit import charts, marks, text

register = template.Library()
register.simple_tag(marks.icon)
register.filter(marks.badge)
register.filter(marks.when)
register.filter(marks.moment)
register.filter(marks.short_id)
register.filter(text.shown)
register.filter(text.excerpt)
register.filter(text.name)
register.inclusion_tag("kit/chart.html")(charts.bar_chart)
