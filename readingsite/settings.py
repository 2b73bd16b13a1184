"""Operators set the environment or .env; docs/settings.md lists every name."""

import os
import re
import secrets
from operator import attrgetter
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.templatetags.static import static

from readingsite.adminkit import menu
from readingsite.generated import kept, private_redis_url

PACKAGE_DIR = Path(__file__).resolve().parent
HOME = Path(os.environ.get("READINGSITE_HOME", ".")).resolve()
env = environ.Env()
env.read_env(HOME / ".env", encoding="utf-8-sig", parse_comments=False)

DEBUG = env.bool("DEBUG", False)
DATA_DIR = HOME / env.str("DATA_DIR", "data")
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY_IS_GENERATED = not env.str("SECRET_KEY", "")
SECRET_KEY = env.str("SECRET_KEY", "") or kept(DATA_DIR / "secret-key", lambda: secrets.token_urlsafe(50))
SECRET_KEY_FALLBACKS = env.str("SECRET_KEY_FALLBACKS", "").split()

# The product

SITE_NAME = env.str("SITE_NAME", "readingsite")
SITE_FOOTER = env.str("SITE_FOOTER", "")
SITE_FOOTER_URL = env.str("SITE_FOOTER_URL", "")
BEAT_INTERVAL = env.int("BEAT_INTERVAL", 10)
DAILY_WINS_PER_READER = env.int("DAILY_WINS_PER_READER", 20)
MAX_PACKET_TOTAL = env.int("MAX_PACKET_TOTAL", 20_000)
_least = re.fullmatch(r"([0-9]{1,6})(?:\.([0-9]{1,2}))?", env.str("MIN_WITHDRAWAL", "").strip() or "1")
MIN_WITHDRAWAL_FEN = int(_least[1] + (_least[2] or "").ljust(2, "0")) if _least else 0
if MIN_WITHDRAWAL_FEN < 10:
    raise ImproperlyConfigured(
        "MIN_WITHDRAWAL must be an amount in yuan of at least 0.10, such as 1 or 0.30."
    )
PAYOUT_RATE = env.int("PAYOUT_RATE", 20)
if PAYOUT_RATE < 1:
    raise ImproperlyConfigured("PAYOUT_RATE must be at least 1 call a second.")
PAGE_CACHE_SECONDS = env.int("PAGE_CACHE_SECONDS", 2)
METRICS_TOKEN = env.str("METRICS_TOKEN", "")
WEBHOOK_ALLOW_PRIVATE = env.bool("WEBHOOK_ALLOW_PRIVATE", False)

# The address, and all that follows from it

SITE_URL = env.str("SITE_URL", "http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)
if _site.scheme not in ("http", "https") or not _site.hostname or _site.path:
    raise ImproperlyConfigured(f"SITE_URL must look like https://read.example.com, not {SITE_URL!r}.")
_loopback = ["127.0.0.1", "localhost", "[::1]"]
_host = f"[{_site.hostname}]" if ":" in _site.hostname else _site.hostname
ALLOWED_HOSTS = _loopback if _host in _loopback else [_host]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
# None believes one proxy if it is on this machine, and otherwise none.
TRUSTED_PROXIES = env.int("TRUSTED_PROXIES") if env.str("TRUSTED_PROXIES", "") else None
HTTPS = _site.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = HTTPS
# allauth has conditional unique keys on e-mail addresses and authenticators, which MySQL skips.
# Adding either checks first.
SILENCED_SYSTEM_CHECKS = ["models.W036"]
# Django's default turns off the back-forward cache on older iOS, and time on an external article with it.
SECURE_CROSS_ORIGIN_OPENER_POLICY = None
if HTTPS:
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = env.bool("HSTS_WHOLE_DOMAIN", False)
    # Whether sibling hosts must use HTTPS too is the domain owner's choice, not a fault.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]
if HTTPS:
    # Or the admin's dialogs would post to http://. A false header misleads only its sender.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = bool(TRUSTED_PROXIES)

# SQL

if env.str("DATABASE_URL", ""):
    _database = env.db("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "site.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    _options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": "PRAGMA journal_mode=WAL"}
else:
    _options = {"charset": "utf8mb4", "connect_timeout": 3, "sql_mode": "TRADITIONAL"}
    if _timeout := env.int("DATABASE_TIMEOUT", 0):
        _options |= {"read_timeout": _timeout, "write_timeout": _timeout}
_database["OPTIONS"] = _options | _database.get("OPTIONS", {})
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Redis

REDIS_IS_PRIVATE = not env.str("REDIS_URL", "")
REDIS_URL = env.str("REDIS_URL", "") or kept(DATA_DIR / "redis-url", private_redis_url)
REDIS_SENTINELS = env.list("REDIS_SENTINELS", default=[])
REDIS_SENTINEL_PASSWORD = env.str("REDIS_SENTINEL_PASSWORD", "")
REDIS_CLUSTER = env.bool("REDIS_CLUSTER", False)
REDIS_CLUSTER_NODES = env.list("REDIS_CLUSTER_NODES", default=[])
REDIS_TIMEOUT = env.float("REDIS_TIMEOUT", 1.0)
DJANGO_REDIS_CONNECTION_FACTORY = "readingsite.core.redis.ConnectionFactory"
CACHES = {
    "default": {"BACKEND": "readingsite.core.caches.LimitCache", "LOCATION": REDIS_URL},
    "sessions": {"BACKEND": "readingsite.core.caches.SessionCache", "LOCATION": REDIS_URL},
    "scripts": {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": REDIS_URL},
}
SESSION_ENGINE = "readingsite.accounts.sessions"
SESSION_CACHE_ALIAS = "sessions"
SESSION_COOKIE_AGE = 90 * 86_400

# Django

INSTALLED_APPS = [
    "readingsite",
    "unfold",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads the admin, which cron has no use for.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.weixin",
    "rest_framework",
    "rest_framework.authtoken",  # Released migrations need it. Its table is empty.
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "readingsite.core",
    "readingsite.accounts",
    "readingsite.hosts",
    "articles",
    "articles.importing",
    "readingsite.rewards",
    "redpackets",
    "coupons",
    "readingsite.wallet",
    "readingsite.campaigns",
    "readingsite.events",
    "readingsite.reports",
    "readingsite.brand",
    "readingsite.privacy",
    "readingsite.ops.connections",
]
MIDDLEWARE = [
    "readingsite.ops.routes.ops_middleware",
    "django.middleware.security.SecurityMiddleware",
    "readingsite.hosts.cors.cors_middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "readingsite.hosts.js_sdk.PolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "readingsite.core.limits.body_limit_middleware",
    "django.middleware.common.CommonMiddleware",
    "readingsite.core.slow_work.slow_work_middleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "readingsite.accounts.sign_in.two_factor.TwoFactorGate",
    "readingsite.accounts.erased_meanwhile.ErasedMeanwhile",
    "readingsite.core.channels.channel_middleware",
    "articles.reading.sign_in_merge.sign_in_merge_middleware",
    "readingsite.adminkit.repeats.OnceMiddleware",
]
ROOT_URLCONF = "readingsite.urls"
WSGI_APPLICATION = "readingsite.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The checkout's folder. A wheel carries it inside the package, where APP_DIRS finds it.
        "DIRS": [PACKAGE_DIR.parent / "templates"] if (PACKAGE_DIR.parent / "manage.py").exists() else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["readingsite.adminkit.repeats"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "readingsite.core.pages.site_context",
                "readingsite.accounts.menu.menu_context",
                "readingsite.accounts.sign_in.ways.ways_in_context",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATIC_ROOT.mkdir(exist_ok=True)
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "readingsite.core.static_files.HashedFiles"},
}
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600  # For plain names. A hashed one is kept for good.
MEDIA_URL = "/media/"
MEDIA_ROOT = DATA_DIR / "media"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 1024 * 1024
CONTENT_SECURITY_POLICY = {
    # The admin's Alpine.js evaluates strings; the API page starts from an inline script.
    "EXCLUDE_URL_PREFIXES": ["/admin/", "/api/docs/"],
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "https:"],
        "media-src": ["'self'", "https:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    },
}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"no_refusals": {"()": "readingsite.core.monitoring.NoRefusals"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "django.request": {"filters": ["no_refusals"]}},
}

TIME_ZONE = env.str("TIME_ZONE", "Asia/Shanghai")
LANGUAGE_CODE = env.str("LANGUAGE_CODE", "en")
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
FORMAT_MODULE_PATH = "readingsite.formats"
LANGUAGE_COOKIE_AGE = 365 * 86_400
LOCALE_PATHS = [PACKAGE_DIR / "locale"]

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "readingsite.accounts.passwords.PasswordBackend",
    # These check no password. Older sessions name them, and would end without them.
    "django.contrib.auth.backends.ModelBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
    "readingsite.hosts.entering.VouchedBackend",
]
PASSWORD_HASHERS = [
    "readingsite.accounts.passwords.Argon2Hasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",  # Older hashes, each upgraded at its next sign-in.
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "readingsite.accounts.sign_in.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_USER_DISPLAY = attrgetter("display_name")
ACCOUNT_DEFAULT_HTTP_PROTOCOL = _site.scheme
ACCOUNT_REAUTHENTICATION_METHODS = {"password", "mfa"}
ACCOUNT_CHANGE_EMAIL = ACCOUNT_PASSWORD_RESET_BY_CODE_ENABLED = ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_PASSWORD_RESET_BY_CODE_TIMEOUT = 600
ACCOUNT_EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
ACCOUNT_FORMS = {"user_token": "readingsite.accounts.sign_in.support_link.LinkForm"}
PASSWORD_RESET_TIMEOUT = 86_400  # The life of support's one-time link.
SUPPORT_CONTACT = env.str("SUPPORT_CONTACT", "")
SMS_URL = env.str("SMS_URL", "")
CODES_PER_DAY = env.int("CODES_PER_DAY", 1000)
CODES_PER_ADDRESS = env.int("CODES_PER_ADDRESS", 50)
EMAIL_URL = env.str("EMAIL_URL", "")
if EMAIL_URL:
    try:
        _mail = env.email_url_config(EMAIL_URL)
    except (ImproperlyConfigured, ValueError):
        raise ImproperlyConfigured("EMAIL_URL must look like smtp+tls://user:password@host:587.") from None
    vars().update(_mail, EMAIL_FILE_PATH="/" + _mail["EMAIL_FILE_PATH"].lstrip("/"), EMAIL_TIMEOUT=10)
    _sender = _mail["EMAIL_HOST_USER"] or ""
    DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or (_sender if "@" in _sender else f"noreply@{_host}")
STAFF_TWO_FACTOR = env.bool("STAFF_TWO_FACTOR") if env.str("STAFF_TWO_FACTOR", "") else True
MFA_ADAPTER = "readingsite.accounts.sign_in.two_factor.TwoFactorAdapter"
MFA_TOTP_ISSUER = SITE_NAME
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "readingsite.accounts.sign_in.wechat.SocialAdapter"
SOCIALACCOUNT_PROVIDERS = {}
WECHAT_APP_ID = env.str("WECHAT_APP_ID", "")
WECHAT_APP_SECRET = env.str("WECHAT_APP_SECRET", "")
WECHAT_API_URL = env.str("WECHAT_API_URL", "https://api.weixin.qq.com").rstrip("/")
_wechat = {"client_id": WECHAT_APP_ID, "secret": WECHAT_APP_SECRET}
if all(_wechat.values()):
    SOCIALACCOUNT_PROVIDERS["weixin"] = {
        "APP": _wechat,
        # The provider's defaults are for scanning a QR code on a desktop.
        "AUTHORIZE_URL": "https://open.weixin.qq.com/connect/oauth2/authorize",
        "SCOPE": ["snsapi_userinfo"],
    }
elif any(_wechat.values()):
    raise ImproperlyConfigured("Set both WECHAT_APP_ID and WECHAT_APP_SECRET, or neither.")
WECHAT_REMINDER_TEMPLATE_ID = env.str("WECHAT_REMINDER_TEMPLATE_ID", "")
WECHAT_MINI_APP_ID = env.str("WECHAT_MINI_APP_ID", "")
WECHAT_MINI_APP_SECRET = env.str("WECHAT_MINI_APP_SECRET", "")
if bool(WECHAT_MINI_APP_ID) != bool(WECHAT_MINI_APP_SECRET):
    raise ImproperlyConfigured("Set both WECHAT_MINI_APP_ID and WECHAT_MINI_APP_SECRET, or neither.")

# Payment providers. Amounts are in yuan.

WECHAT_PAY_MCH_ID = env.str("WECHAT_PAY_MCH_ID", "")
WECHAT_PAY_SERIAL = env.str("WECHAT_PAY_SERIAL", "")
WECHAT_PAY_KEY_FILE = env.str("WECHAT_PAY_KEY_FILE", "")
WECHAT_PAY_API_KEY = env.str("WECHAT_PAY_API_KEY", "")
WECHAT_PAY_PUBLIC_KEY_FILE = env.str("WECHAT_PAY_PUBLIC_KEY_FILE", "")
WECHAT_PAY_PUBLIC_KEY_ID = env.str("WECHAT_PAY_PUBLIC_KEY_ID", "")
WECHAT_PAY_URL = env.str("WECHAT_PAY_URL", "https://api.mch.weixin.qq.com")
WECHAT_PAY_SCENE_ID = env.str("WECHAT_PAY_SCENE_ID", "1000")
WECHAT_PAY_SCENE_REPORT = env.str("WECHAT_PAY_SCENE_REPORT", "活动名称=阅读红包,奖励说明=阅读奖励")
WECHAT_PAY_MAX_TRANSFER = env.int("WECHAT_PAY_MAX_TRANSFER", 200)
WECHAT_PAY_MAX_READER_DAY = env.int("WECHAT_PAY_MAX_READER_DAY", 2000)
WECHAT_PAY_MAX_SITE_DAY = env.int("WECHAT_PAY_MAX_SITE_DAY", 50_000)
ALIPAY_APP_ID = env.str("ALIPAY_APP_ID", "")
ALIPAY_KEY_FILE = env.str("ALIPAY_KEY_FILE", "")
ALIPAY_APP_CERT_FILE = env.str("ALIPAY_APP_CERT_FILE", "")
ALIPAY_PUBLIC_CERT_FILE = env.str("ALIPAY_PUBLIC_CERT_FILE", "")
ALIPAY_ROOT_CERT_FILE = env.str("ALIPAY_ROOT_CERT_FILE", "")
ALIPAY_URL = env.str("ALIPAY_URL", "https://openapi.alipay.com/gateway.do")
ALIPAY_SCENE_NAME = env.str("ALIPAY_SCENE_NAME", "") or "现金营销"
ALIPAY_SCENE_REPORT = env.str("ALIPAY_SCENE_REPORT", "活动名称=阅读红包,奖励说明=阅读奖励")
ALIPAY_MAX_TRANSFER = env.int("ALIPAY_MAX_TRANSFER", 2000)
PAYOUT_REMARK = env.str("PAYOUT_REMARK", "阅读红包提现")
PRETEND_PAYOUTS = env.bool("PRETEND_PAYOUTS", False)

# API and admin

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["readingsite.hosts.authentication.TokenOrSession"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["readingsite.core.bodies.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "readingsite.core.api.exception_handler",
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "readingsite",
    "DESCRIPTION": "Money is a decimal string in yuan. Every refusal has an `outcome` and a `detail`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}
UNFOLD = {
    "SITE_TITLE": SITE_NAME,
    "SITE_HEADER": SITE_NAME,
    "SITE_SYMBOL": "auto_stories",
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("icon.svg")}],
    "SHOW_LANGUAGES": True,
    "STYLES": [lambda request: static("admin.css")],
    "COLORS": {"primary": menu.RED},
    "SIDEBAR": {"navigation": menu.sidebar},
    "ACCOUNT": {"navigation": menu.ACCOUNT_MENU},
    "DASHBOARD_CALLBACK": "readingsite.ops.dashboard.add_live_figures",
}
