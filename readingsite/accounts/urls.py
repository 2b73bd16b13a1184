"""allauth's pages, less those that need e-mail: the site asks for none and sends none."""

from allauth.account import views
from django.urls import path

from readingsite.accounts import password_views, wechat_views
from readingsite.accounts.sign_out import sign_out

urlpatterns = [
    path("login/", password_views.login, name="account_login"),
    path("logout/", sign_out, name="account_logout"),
    path("signup/", password_views.signup, name="account_signup"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("password/change/", password_views.password_change, name="account_change_password"),
    path("password/set/", views.password_set, name="account_set_password"),
    path("wechat/", wechat_views.connection, name="socialaccount_connections"),
    path("wechat/login/", wechat_views.login, name="weixin_login"),
    path("wechat/callback/", wechat_views.callback, name="weixin_callback"),
    path("wechat/cancelled/", wechat_views.cancelled, name="socialaccount_login_cancelled"),
]
