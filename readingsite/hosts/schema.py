"""The three ways to authenticate, as the OpenAPI schema describes them."""

from typing import Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension


class CallerScheme(OpenApiAuthenticationExtension):
    target_class = "readingsite.hosts.authentication.TokenOrSession"
    name = ["tokenAuth", "cookieAuth", "bearerAuth"]

    def get_security_requirement(self, auto_schema: object) -> Any:
        return [{name: []} for name in self.name]

    def get_security_definition(self, auto_schema: object) -> Any:
        api_token = 'Token-based authentication with required prefix "Token"'
        return [
            {"type": "apiKey", "in": "header", "name": "Authorization", "description": api_token},
            {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME},
            {
                "type": "http",
                "scheme": "bearer",
                "description": "From `POST sessions/`, for readers' routes.",
            },
        ]
