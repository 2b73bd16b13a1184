"""Sample privacy, rules and contact pages, so that the demo shows their links and the box at sign-up."""

from readingsite.privacy.models import PageVersion

TEXTS = {
    "privacy": (
        "We keep your account, what you read and what you win, so that we can give you rewards.",
        "我们保存你的账号、阅读和领奖记录，用于向你发放奖励。",
    ),
    "rules": (
        "One person may have one account, and win each reward once.",
        "每人限一个账号，每份奖励限领一次。",
    ),
    "contact": ("Write to help@example.com.", "请写信至 help@example.com 。"),
}


def add_pages() -> None:
    for kind, (english, chinese) in TEXTS.items():
        english, chinese = f"**This is a sample.** {english}", f"**示例**：{chinese}"
        PageVersion.objects.create(kind=kind, number=1, english=english, chinese=chinese)
