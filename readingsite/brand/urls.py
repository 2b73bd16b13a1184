from django.urls import re_path

from readingsite.brand.views import colours

urlpatterns = [re_path(r"^brand/(?P<digits>[0-9a-f]{6})\.css$", colours, name="brand_colours")]
