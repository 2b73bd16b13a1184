from django.urls import path

from readingsite.wallet import views

urlpatterns = [
    path("me/wallet/", views.wallet, name="wallet"),
    path("me/wallet/<slug:bill_number>/", views.result, name="withdrawal"),
]
