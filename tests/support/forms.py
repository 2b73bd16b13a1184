"""A page's form, as a browser would send it."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.open = [{}], None

    def handle_starttag(self, tag, attributes):
        given, form = dict(attributes), self.forms[-1]
        if tag == "form":
            self.forms.append({})
        elif tag in ("select", "textarea"):
            self.open = tag, given.get("name")
        elif tag == "option" and "selected" in given:
            form.setdefault(self.open[1], []).append(given["value"])
        elif tag == "input" and "name" in given and given.get("type") != "file":
            if given.get("type") not in ("checkbox", "radio"):
                form[given["name"]] = given.get("value", "")
            elif "checked" in given:
                form[given["name"]] = given.get("value", "on")

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.forms[-1][self.open[1]] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


def form_in(response, having):
    """The untouched values of the first form that has this field."""
    parser = _Fields()
    parser.feed(response.text)
    return next(form for form in parser.forms if having in form)
