from django.urls import path

from articles import api as articles
from articles.beat_api import BeatView

urlpatterns = [
    path("beat/", BeatView.as_view(), name="beat"),
    path("articles/", articles.ArticlesView.as_view()),
    path("articles/<str:slug>/readings/", articles.OpenReadingView.as_view(), name="open_reading"),
    path("articles/<str:slug>/stats/", articles.StatsView.as_view()),
    path("readings/<int:id>/", articles.ReadingView.as_view()),
]
