from django.urls import path

from articles import views

urlpatterns = [
    path("", views.article_list, name="article_list"),
    path("articles/<str:slug>/", views.ArticleView.as_view(), name="article"),
    path("me/reading/", views.my_reading, name="my_reading"),
]
