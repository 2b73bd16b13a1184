// Draws the poster in the editor's browser, which has the Chinese fonts that a server may lack.
(() => {
  const find = (id) => document.getElementById(id), data = find("poster").dataset;
  const WIDTH = 1080, MARGIN = 80, INNER = WIDTH - 2 * MARGIN, HEADER = 168, QR_SIDE = 400;
  const FONT = 'system-ui, -apple-system, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';
  // A line may end after a space or a Chinese character, but not before closing punctuation.
  const PIECES = /[“‘（《「【]*(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)[，。、！？：；”’）》」】…]*\s*/gu;

  const load = (src) => src && new Promise((resolve, reject) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: reject, src });
  });

  function wrap(pen, text, font, width, most) {
    pen.font = font;
    const fits = (line) => pen.measureText(line.trimEnd()).width <= width, lines = [""];
    for (const piece of (text.match(PIECES) || []).flatMap((each) => fits(each) ? [each] : [...each])) {
      if (fits(lines[lines.length - 1] + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    if (lines.length > most) {
      const last = [...lines[most - 1].trimEnd()];
      while (!fits(last.join("") + "…")) last.pop();
      lines.splice(most - 1, lines.length, last.join("") + "…");
    }
    return lines.filter(Boolean);
  }

  function draw(words, [cover, logo, qr]) {
    const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
    const text = (content, weight, size, width, most) => {
      const font = `${weight} ${size}px ${FONT}`, lines = wrap(pen, content, font, width, most), step = Math.round(size * 1.35);
      const write = (x, top, colour) => {
        Object.assign(pen, { font, fillStyle: colour, textBaseline: "middle" });
        lines.forEach((line, index) => pen.fillText(line, x, top + step * (index + .5)));
      };
      return { height: step * lines.length, write };
    };
    const fill = (colour, top, height) => Object.assign(pen, { fillStyle: colour }).fillRect(0, top, WIDTH, height);

    const logoScale = Math.min(88 / logo.height, 360 / logo.width), nameLeft = MARGIN + logo.width * logoScale + 24;
    const name = text(data.site, 700, 44, WIDTH - MARGIN - nameLeft, 1);
    const title = text(data.title, 700, data.title.length > 40 ? 60 : 80, INNER, 5), about = text(words.about, 400, 38, INNER, 3);
    // Whole pixels for each of the code's squares keep it sharp.
    const square = Math.max(4, Math.floor(QR_SIDE * data.qrScale / qr.width)), side = square * qr.width / data.qrScale;
    const call = text(words.call, 700, 50, INNER - side - 20, 3), hint = text(words.hint, 400, 32, INNER - side - 20, 3);
    const coverHeight = cover ? Math.round(Math.min(WIDTH, Math.max(WIDTH / 3, WIDTH * cover.height / cover.width))) : 0;
    const wordsHeight = title.height + (about.height && about.height + 24);
    const bandTop = HEADER + coverHeight, bandHeight = Math.max(wordsHeight + 2 * MARGIN, 760 - coverHeight), foot = bandTop + bandHeight;
    Object.assign(canvas, { width: WIDTH, height: foot + side + 120, lang: words.lang });

    fill("#fff", 0, canvas.height);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(logo, MARGIN, (HEADER - logo.height * logoScale) / 2, logo.width * logoScale, logo.height * logoScale);
    name.write(nameLeft, (HEADER - name.height) / 2, "#24211d");
    if (cover) {
      const scale = Math.min(cover.width / WIDTH, cover.height / coverHeight), width = WIDTH * scale, height = coverHeight * scale;
      pen.drawImage(cover, (cover.width - width) / 2, (cover.height - height) / 2, width, height, 0, HEADER, WIDTH, coverHeight);
    }
    fill(data.colour, bandTop, bandHeight);
    const wordsTop = bandTop + (bandHeight - wordsHeight) / 2, callTop = foot + 60 + (side - call.height - hint.height - 16) / 2;
    title.write(MARGIN, wordsTop, data.textColour);
    about.write(MARGIN, wordsTop + title.height + 24, data.textColour);
    call.write(MARGIN, callTop, "#24211d");
    hint.write(MARGIN, callTop + call.height + 16, "#6b645a");
    pen.imageSmoothingEnabled = false;
    pen.drawImage(qr, WIDTH - MARGIN - side + 3 * square, foot + 60, side, side);
    return canvas.toDataURL("image/png");
  }

  async function show() {
    try {
      const pictures = await Promise.all([data.cover, data.logo, find("qr-code").src].map(load));
      const choice = find("poster-language").selectedOptions[0];
      // A picture and not the canvas, so that a phone's long press can save it.
      find("poster").src = find("save-poster").href = draw({ ...choice.dataset, lang: choice.value }, pictures);
      find("save-poster").download = `${data.name}-${choice.value}.png`;
      find("poster").hidden = find("save-poster").hidden = false;
    } catch (error) {
      find("poster-failed").hidden = false;
    }
  }

  // Otherwise a poster could go to print with a code that lacks the channel typed beside it.
  find("channel").oninput = ({ target }) => {
    const waits = target.value.trim() != target.defaultValue;
    find("channel-waits").hidden = !waits;
    for (const id of ["share-link", "qr-code", "save-qr-code", "poster", "save-poster"]) find(id).style.visibility = waits ? "hidden" : "";
  };
  find("poster-language").onchange = show;
  show();
})();
