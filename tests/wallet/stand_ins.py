"""Each fixture starts a provider's stand-in and turns that provider on, in this process."""

import pytest

from tools.stand_ins.alipay import AlipayStandIn
from tools.stand_ins.wechat_pay import WeChatPayStandIn


def _turned_on(stand_in, settings):
    with stand_in:
        for name, value in stand_in.env.items():
            setattr(settings, name, value)
        yield stand_in


@pytest.fixture
def wechat_pay(settings):
    yield from _turned_on(WeChatPayStandIn(), settings)


@pytest.fixture
def alipay(settings):
    yield from _turned_on(AlipayStandIn(), settings)
