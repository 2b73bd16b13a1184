import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from readingsite.brand.models import Brand
from readingsite.core.channels import share_link
from tests.brand.pictures import picture
from tests.support import make
from tests.support.browser import sign_in


def test_the_saved_poster_has_the_brand_and_a_code_that_leads_to_the_channel(live_server, page, editor):
    Brand.objects.create(colour="#ffd400", logo=picture(colour="#0000ff"))
    article = make.article(
        title="春茶：“明前”与雨前 " * 15, slug="春茶" * 10, cover=picture(colour="#008080")
    )
    link = share_link(article.get_absolute_url(), "地铁海报")
    sign_in(page, editor, live_server.url)
    page.goto(f"{live_server.url}/admin/articles/article/{article.pk}/share/")
    expect(page.locator("#save-poster")).to_be_visible()
    page.fill("#channel", "地铁海报")
    expect(page.locator("#save-poster")).to_be_hidden()  # Its code has no channel yet.
    expect(page.locator("#channel-waits")).to_be_visible()
    with page.expect_navigation():
        page.press("#channel", "Enter")
    posters = []
    for language in ("en", "zh-hans"):
        page.select_option("#poster-language", language)
        page.wait_for_selector(f"#save-poster[download$='{language}.png']")
        with page.expect_download() as saving:
            page.click("#save-poster")
        poster = Image.open(saving.value.path()).convert("RGB")
        assert {(255, 212, 0), (0, 0, 255), (0, 128, 128)} <= {rgb for _, rgb in poster.getcolors(10**6)}
        for copy in (poster, poster.reduce(2)):  # Chat apps shrink pictures.
            assert [code.text for code in zxingcpp.read_barcodes(copy)] == [link]
        posters.append(poster.tobytes())
    assert posters[0] != posters[1]
