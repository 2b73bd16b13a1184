from tests.accounts.senders import aliyun, mailbox, texts  # noqa: F401
