from django import template

from readingsite.core import clock, money

register = template.Library()
register.filter("duration", clock.duration)
register.filter("yuan", money.yuan)
register.filter("price", money.price)
register.filter("thousands", lambda number: f"{number:,}")
