from tests.wallet.stand_ins import alipay, wechat_pay  # noqa: F401
