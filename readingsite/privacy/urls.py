from django.urls import path, re_path

from readingsite.privacy import views

KIND = r"(?P<kind>privacy|rules|contact)"

urlpatterns = [
    re_path(rf"^{KIND}/$", views.site_page, name="site_page"),
    re_path(rf"^{KIND}/(?P<number>[0-9]{{1,9}})/$", views.site_page, name="site_page"),
    path("me/data/", views.my_data, name="my_data"),
    path("me/data/download/", views.download, name="download_my_data"),
    path("me/erase/", views.erase, name="erase"),
    path("me/erased/", views.erased, name="erased"),
]
