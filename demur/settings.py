import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from demur.home import data_folder, private_folder, secret_key

try:
    DEMUR_HOME = private_folder(data_folder())
    SECRET_KEY = secret_key(DEMUR_HOME)
except OSError as error:
    raise SystemExit(f"DEMUR_HOME cannot be used: {error}") from None

DEBUG = False

DEMUR_URL = os.environ.get("DEMUR_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if DEMUR_URL:
    _url = urlsplit(DEMUR_URL)
    if _url.scheme not in ("http", "https") or not _url.hostname or _url.path:
        raise SystemExit("DEMUR_URL must be a scheme and a host, such as https://demur.example.org")
    ALLOWED_HOSTS.append(f"[{_url.hostname}]" if ":" in _url.hostname else _url.hostname)
    CSRF_TRUSTED_ORIGINS = [DEMUR_URL]
if DEMUR_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^(health|ready)z$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Demur speaks plain HTTP, so an https address means that a proxy stands before it.
DEMUR_PROXIES = environ.Env().int("DEMUR_PROXIES", default=int(DEMUR_URL.startswith("https:")))

_database: dict[str, Any] = (
    environ.Env.db_url_config(os.environ["DEMUR_DATABASE_URL"])
    if os.environ.get("DEMUR_DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DEMUR_HOME / "demur.sqlite3"}
)
if _database.get("ENGINE") == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": (
            "PRAGMA page_size=8192; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            " PRAGMA cache_size=-16000; PRAGMA secure_delete=ON"
        ),
    }
elif _database.get("ENGINE") != "django.db.backends.postgresql":
    raise SystemExit("DEMUR_DATABASE_URL must start with postgres:// or sqlite://")
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DEMUR_BROKER_URL = os.environ.get("DEMUR_BROKER_URL") or "filesystem://localhost"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "template_partials",
    "drf_spectacular_sidecar",
    "demur",
    "demur.accounts",
    "demur.audit",
    "demur.jobs",
    "annotation",
    "adjudication",
    "exports",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "demur.middleware.NoStore",
    "demur.middleware.RefuseNul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "demur.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "demur.middleware.ShowUserErrors",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "demur.urls"

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).parent
_assets = _package / "_assets" if (_package / "_assets").is_dir() else _package.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "demur.templatetags.figures",
                "annotation.templatetags.conversation",
                "exports.templatetags.reports",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # served from where they are installed: no collectstatic step

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = AXES_ENABLE_ADMIN = False
AXES_CLIENT_IP_CALLABLE = "demur.accounts.throttling.client_address"
AXES_USERNAME_CALLABLE = "demur.accounts.throttling.tried_name"
AXES_LOCKOUT_CALLABLE = "demur.accounts.throttling.locked_out"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
SESSION_ENGINE = "demur.accounts.sessions"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
CSRF_FAILURE_VIEW = "demur.views.csrf_failure"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000  # the import form has a field for each column and value
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = private_folder(DEMUR_HOME / "tmp")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "demur.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "demur.api.handle_error",
    "URL_FORMAT_OVERRIDE": None,  # `format` names an export's file type
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Demur",
    "DESCRIPTION": "Create a token on your account page and send it as `Authorization: Bearer`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "PATH_CONVERTER_OVERRIDES": {"id": int},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {
            "()": "demur.logs.Formatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "demur": {"level": "INFO"},
        "django": {"level": "WARNING", "handlers": []},
        "axes": {"level": "ERROR"},  # it quotes what was typed as a name, which may be a password
    },
}
