"""What banks call their columns and their results, and how they write amounts."""

import re
from decimal import Decimal
from enum import StrEnum

from coupons.partner.cells import code_as_given
from readingsite.core.folding import fold, fold_groups, tidy


class Verdict(StrEnum):
    PAID = "paid"
    FAILED = "failed"
    PENDING = "pending"


# A column's heading has the first pattern and not the second.
HEADINGS = {
    "amount": ("金额|金額|amount", "手续费|服务费|余额|总|合计|fee|total|balance|大写"),
    "result": (
        "状态|狀態|结果|結果|result|status|state$|outcome",
        "说明|描述|原因|码|时间|日期|审|复核|账户|code|time|date",
    ),
    "reason": ("原因|(结果|状态|错误|失败|返回)(说明|描述|信息)|reason|error", "码|code"),
}
IN_FEN = re.compile(r"[(:/]分|\(fen\)")
DEED = "(交易|转账|付款|支付|代发|代付|处理|入账|发放|打款|汇款)?"
WHY = r"([:(,](?P<why>.*?)\)?)?"
ACCEPTED = "已(受理|提交)|(受理|提交)成功"
# Whole words only: 受理成功 means that the bank has the order, and 不成功 ends like 成功.
VERDICTS = {
    Verdict.PAID: f"{DEED}成功|已(支付|付款?|[转到入]账|打款|发放)|paid|success(ful)?|succeeded|completed",
    Verdict.FAILED: f"({DEED}(失败|失敗|不成功)|已?退[票汇回]|fail(ed|ure)?|rejected|returned){WHY}",
    Verdict.PENDING: f"|(银行)?{DEED}中|待(处理|支付|付款|审核)|{ACCEPTED}|pending|processing|in progress",
}
TOTAL = re.compile(r"#?(合计|总计|小计|汇总|总笔数|总金额|(grand|sub)?total)")


def plain(cell: str) -> str:
    """Without the marks that keep a spreadsheet from taking it for a number."""
    return code_as_given(cell).lstrip("`")


def is_heading(cell: str, kind: str) -> bool:
    wanted, unwanted = HEADINGS[kind]
    text = fold_groups(cell)
    # A digit marks a summary above the table, such as "成功金额:12.00".
    return len(text) <= 30 and bool(re.search(wanted, text)) and not re.search(rf"{unwanted}|\d", text)


def verdict_in(cell: str) -> tuple[Verdict | None, str]:
    """And the reason, if it follows the word."""
    text = re.sub(r" ?([:(,]) ?", r"\1", plain(cell)).rstrip(".。!")
    for verdict, pattern in VERDICTS.items():
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            return verdict, match.groupdict().get("why") or ""
    return None, ""


def fen_in(cell: str, heading: str) -> int | None:
    """It can afford to be lenient, since the amount must then equal the withdrawal's."""
    text = re.sub(r"^(¥|rmb|cny)|(元|¥|rmb|cny)$", "", fold(plain(cell)).replace(" ", ""))
    if re.fullmatch(r"\d{1,3}(\.\d{3})*,\d\d?|\d+,\d\d?", text):
        text = text.replace(".", "").replace(",", ".")
    if not re.fullmatch(
        r"(\d{1,12}|\d{1,3}(,\d{3}){1,3})?(\.\d{1,20})?(?<=\d)(e[+-]?\d\d?)?", text, re.ASCII
    ):
        return None
    fen = Decimal(text.replace(",", "")) * (1 if IN_FEN.search(tidy(heading).lower()) else 100)
    # A spreadsheet may hold 12.30 as 12.299999999999999.
    return round(fen) if abs(fen - round(fen)) < Decimal("0.000001") else None
