from django import template
from django.conf import settings

from readingsite.brand import look
from readingsite.core.channels import cover_url

register = template.Library()
register.filter(cover_url)


@register.simple_tag(takes_context=True)
def site_look(context: template.Context) -> look.Look:
    """An error page has no request, and must not wait for the database."""
    return look.current() if context.get("request") or context.get("is_preview") else look.last_seen


@register.filter
def absolute(path: object) -> str:
    return f"{settings.SITE_URL}{path}"
