from django.urls import path

from articles import views

urlpatterns = [
    path("", views.article_list, name="article_list"),
    path("me/reading/", views.my_reading, name="my_reading"),
]
