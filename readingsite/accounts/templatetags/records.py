from django import template
from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.template import Context

from readingsite.accounts.history import actions_on, actor_in_words, detail_in_words

register = template.Library()
register.filter(actor_in_words)
register.filter(detail_in_words)


@register.simple_tag(takes_context=True)
def logged_actions(context: Context, obj: Model) -> Page:
    """A model's admin may name related rows in `history_includes`."""
    related = getattr(admin.site.get_model_admin(context["opts"].model), "history_includes", ())
    return Paginator(actions_on(obj, related), 100).get_page(context["request"].GET.get("log"))
