from tests.accounts.test_phone_sign_in import NUMBER


def test_enter_sends_then_checks_a_code_and_a_password_can_be_seen(page, live_server, texts):
    page.goto(f"{live_server.url}/accounts/login/?next=/accounts/password/set/")
    page.get_by_role("link", name="Continue with your phone").click()
    page.get_by_label("Phone number").fill(NUMBER)
    page.keyboard.press("Enter")
    page.get_by_text("A code is on its way").wait_for()
    page.get_by_label("Six-digit code").fill(texts.code)
    page.keyboard.press("Enter")
    page.wait_for_url("**/accounts/password/set/")

    field, button = page.locator("#id_password1"), page.locator("[aria-controls=id_password1]")
    button.click()
    assert (field.get_attribute("type"), button.inner_text()) == ("text", "Hide")
    button.click()
    assert field.get_attribute("type") == "password"
