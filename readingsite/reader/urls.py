from django.urls import path, re_path

from readingsite.reader import embed_files, embed_sign_in
from readingsite.reader.article_page import ArticlePage
from readingsite.reader.campaign_page import campaign_page
from readingsite.reader.coupon_page import coupon_page
from readingsite.reader.packet_page import packet_page
from readingsite.reader.reward_list import reward_list

urlpatterns = [
    path("articles/<str:slug>/", ArticlePage.as_view(), name="article"),
    path("rewards/", reward_list, name="rewards"),
    path("campaigns/<slug:slug>/", campaign_page, name="campaign"),
    re_path(r"^red-packets/(?P<public_id>[a-z0-9]{16})/$", packet_page, name="redpacket"),
    re_path(r"^coupons/(?P<public_id>[a-z0-9]{16})/$", coupon_page, name="coupon"),
    path("embed.js", embed_files.tag, name="embed"),
    path("embed/<slug:language>/rewards.js", embed_files.rewards, name="embed_rewards"),
    path("embed/rewards.css", embed_files.styles, name="embed_styles"),
    path("embed/continue/", embed_sign_in.carry_on),
]
