from django.urls import path

from readingsite.wallet import views

urlpatterns = [path("me/wallet/", views.wallet, name="wallet")]
