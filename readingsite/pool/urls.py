from django.urls import path

from readingsite.pool import views

urlpatterns = [
    path("rewards/", views.reward_list, name="rewards"),
    # Here, because `articles` knows nothing of rewards.
    path("articles/<str:slug>/", views.RewardingArticleView.as_view(), name="article"),
]
