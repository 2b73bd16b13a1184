// A second tap would make the browser drop the first answer, which carries a new session or a new token.
{
  const PATIENCE_MS = 5000;
  let sentAt = -Infinity;
  addEventListener("pageshow", () => { sentAt = -Infinity; });
  addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < PATIENCE_MS) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}
