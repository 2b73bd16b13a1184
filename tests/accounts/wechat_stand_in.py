"""WeChat's sign-in routes on loopback: the web's three, and a mini-program's one."""

import json
import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

APP_ID, SECRET = "wx-test-app", "test-app-secret"
MINI_APP = {"appid": "wx-test-mini", "secret": "test-mini-secret"}


class WeChat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.profile = {"openid": "openid-one", "nickname": "示例读者", "headimgurl": "", "privilege": []}
        # With no charset, which is why the provider decodes nicknames a second time.
        self.content_type = "text/plain"
        self.answers = {}  # By path: what to send in place of the usual answer.
        self.mini_codes = {}
        self.codes, self.token = set(), secrets.token_hex(16)

    def authorize(self, query):
        assert list(query) == ["appid", "redirect_uri", "response_type", "scope", "state"]
        assert (query["appid"], query["response_type"], query["scope"]) == (APP_ID, "code", "snsapi_userinfo")
        self.codes.add(code := secrets.token_hex(16))
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    def access_token(self, query):
        if (query["appid"], query["secret"], query["grant_type"]) != (APP_ID, SECRET, "authorization_code"):
            return {"errcode": 40125, "errmsg": "invalid appsecret"}
        if query["code"] not in self.codes:
            return {"errcode": 40029, "errmsg": "invalid code"}
        self.codes.remove(query["code"])
        return {"access_token": self.token, "expires_in": 7200, "openid": self.profile["openid"]}

    def userinfo(self, query):
        if (query["access_token"], query["openid"]) != (self.token, self.profile["openid"]):
            return {"errcode": 40003, "errmsg": "invalid openid"}
        return self.profile

    def wx_login(self, **person):
        self.mini_codes[code := secrets.token_hex(16)] = person
        return code

    def jscode2session(self, query):
        code = query.pop("js_code")
        if query != MINI_APP | {"grant_type": "authorization_code"}:
            return {"errcode": 40125, "errmsg": "invalid appsecret"}
        if code not in self.mini_codes:
            return {"errcode": 40029, "errmsg": "invalid code"}
        return self.mini_codes.pop(code) | {"session_key": self.token}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        name = url.path.rpartition("/")[2]
        if name not in ("authorize", "access_token", "userinfo", "jscode2session"):
            return self.send_error(404)
        answer = self.server.answers.get(name) or getattr(self.server, name)(
            dict(parse_qsl(sent or url.query))
        )
        if isinstance(answer, int):
            return self.send_error(answer)
        if name == "authorize":
            self.send_response(302)
            self.send_header("Location", answer)
            return self.end_headers()
        self.send_response(200)
        self.send_header("Content-Type", self.server.content_type)
        self.end_headers()
        self.wfile.write(
            answer if isinstance(answer, bytes) else json.dumps(answer, ensure_ascii=False).encode()
        )

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
