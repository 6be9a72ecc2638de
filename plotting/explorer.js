// Replaces the still picture in root with a map of a scene, which scene.go describes.
// The scene's text reaches the page only as text nodes.
function explore(root, scene) {
  if (root.querySelector("canvas")) return;
  if (!root.querySelector("img")) hideStill();
  const shapes = scene.shapes.map(outline), under = scene.under.map(outline);
  const vectors = scene.vectors && Int8Array.from(atob(scene.vectors), (c) => c.charCodeAt(0));
  const view = { x: 0, y: 0, scale: 1 };
  let layer = scene.layers[0], chosen = -1, drag = null, pending = false;

  const surface = "position:absolute;background:rgba(255,255,255,.94);color:#222;";
  const canvas = element("canvas", "display:block;width:100%;height:100%;cursor:crosshair;touch-action:none");
  const tip = element("div", surface + "display:none;padding:5px 8px;border:1px solid #bbb;pointer-events:none;white-space:pre;font-size:12px");
  const bar = element("div", surface + "left:10px;bottom:8px;border-bottom:2px solid #222;font-size:11px;text-align:center;white-space:nowrap;pointer-events:none");
  const legend = element("div", "display:flex;flex-wrap:wrap;gap:4px 8px;align-items:center;margin-top:6px;min-height:20px");
  const menu = element("select", "max-width:16em", ...scene.layers.map((l) => new Option(l.name || "value")));
  const hint = "Drag to pan. Zoom with the buttons, or scroll after a click." + (vectors ? " Click a place to colour all by similarity." : "");
  const frame = element("div", "position:relative;height:520px;background:#fff;border:1px solid #bbb;overflow:hidden", canvas, bar, tip);
  root.style.cssText = "max-width:820px;font:13px system-ui,sans-serif";
  root.replaceChildren(
    element("div", "display:flex;gap:6px;align-items:center;margin-bottom:6px", element("b", "flex:1", scene.title), menu,
      button("+", "Zoom in", () => zoom(1.6)), button("−", "Zoom out", () => zoom(1 / 1.6)), button("Fit", "Show all", fit)),
    frame, legend, element("div", "font-size:12px;margin-top:4px;opacity:.8", [...(scene.notes ?? []), hint].join(" ")));
  const pen = canvas.getContext("2d");
  canvas.tabIndex = 0;
  canvas.ariaLabel = scene.title;
  menu.ariaLabel = "What to show";

  menu.onchange = () => choose(-1);
  canvas.onpointerdown = (e) => {
    drag = { x: e.offsetX, y: e.offsetY, moved: false };
    canvas.setPointerCapture(e.pointerId);
  };
  canvas.onpointermove = (e) => {
    if (!drag) return hover(e.offsetX, e.offsetY);
    const dx = e.offsetX - drag.x, dy = e.offsetY - drag.y;
    if (!drag.moved && Math.hypot(dx, dy) < 4) return;
    drag = { x: e.offsetX, y: e.offsetY, moved: true };
    view.x += dx;
    view.y += dy;
    redraw();
  };
  canvas.onpointerup = (e) => {
    if (drag && !drag.moved) {
      const unit = unitAt(e.offsetX, e.offsetY);
      if (vectors) choose(unit === chosen ? -1 : unit);
      hover(e.offsetX, e.offsetY);
    }
    drag = null;
  };
  canvas.onpointerleave = canvas.onpointercancel = () => {
    drag = null;
    tip.style.display = "none";
  };
  canvas.addEventListener("wheel", (e) => {
    if (document.activeElement !== canvas && !e.ctrlKey) return; // the page is being scrolled past the map
    e.preventDefault();
    zoom(Math.exp(-e.deltaY * (e.deltaMode ? 0.05 : 0.002)), e.offsetX, e.offsetY);
  }, { passive: false });
  new ResizeObserver(fit).observe(frame);
  fit(); // the observer first fires with a rendered frame, which a pointer may beat
  choose(-1);

  // In a notebook, the still picture is the output before this one.
  function hideStill() {
    const before = root.closest(".jp-OutputArea-child")?.previousElementSibling;
    if (before?.querySelector(".jp-RenderedImage")) before.style.display = "none";
  }

  function element(tag, style, ...children) {
    const made = document.createElement(tag);
    made.style.cssText = style;
    made.append(...children);
    return made;
  }

  function button(text, title, onclick) {
    return Object.assign(element("button", "min-width:28px", text), { title, onclick });
  }

  function outline(rings) {
    const shape = { path: new Path2D(), left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const ring of rings) {
      for (let k = 0, x = 0, y = 0; k < ring.length; k += 2) {
        shape.path[k ? "lineTo" : "moveTo"]((x += ring[k]), (y += ring[k + 1]));
        shape.left = Math.min(shape.left, x);
        shape.right = Math.max(shape.right, x);
        shape.top = Math.min(shape.top, y);
        shape.bottom = Math.max(shape.bottom, y);
      }
      shape.path.closePath();
    }
    return shape;
  }

  function fitted() {
    return Math.min(frame.clientWidth / scene.width, frame.clientHeight / scene.height);
  }

  function fit() {
    if (!frame.clientWidth) return; // hidden, as in a notebook's background tab
    view.scale = fitted();
    view.x = (frame.clientWidth - scene.width * view.scale) / 2;
    view.y = (frame.clientHeight - scene.height * view.scale) / 2;
    redraw();
  }

  function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const scale = Math.min(Math.max(view.scale * factor, fitted() / 2), 2);
    view.x = x - ((x - view.x) * scale) / view.scale;
    view.y = y - ((y - view.y) * scale) / view.scale;
    view.scale = scale;
    redraw();
  }

  // In pixels.
  function dotRadius() {
    return Math.min(7, Math.max(1.5, 90 / Math.sqrt(shapes.length)) * Math.sqrt(view.scale / fitted()));
  }

  function unitAt(screenX, screenY) {
    const x = (screenX - view.x) / view.scale, y = (screenY - view.y) / view.scale;
    if (!scene.dots) {
      pen.resetTransform();
      return shapes.findIndex((s) => x >= s.left && x <= s.right && y >= s.top && y <= s.bottom && pen.isPointInPath(s.path, x, y));
    }
    let nearest = -1, reach = (dotRadius() + 3) / view.scale;
    shapes.forEach((s, i) => {
      const distance = Math.hypot(s.left - x, s.top - y);
      if (distance < reach) [nearest, reach] = [i, distance];
    });
    return nearest;
  }

  function hover(x, y) {
    const unit = unitAt(x, y);
    tip.style.display = unit < 0 ? "none" : "block";
    if (unit < 0) return;
    const layers = [...new Set([layer, ...scene.layers])].filter((l) => l.texts).slice(0, 16);
    tip.replaceChildren(element("b", "", `${scene.ids[unit]} ${scene.names[unit]}`), ...layers.map((l) => `\n${l.name || "value"}: ${l.texts[unit]}`));
    tip.style.left = Math.max(0, x + 14 + tip.offsetWidth > frame.clientWidth ? x - 10 - tip.offsetWidth : x + 14) + "px";
    tip.style.top = Math.max(0, Math.min(y + 14, frame.clientHeight - tip.offsetHeight)) + "px";
  }

  function similarity(unit) {
    const width = vectors.length / shapes.length;
    const dot = (a, b) => {
      let sum = 0;
      for (let k = 0; k < width; k++) sum += vectors[a * width + k] * vectors[b * width + k];
      return sum;
    };
    const own = dot(unit, unit), cosines = shapes.map((_, i) => dot(unit, i) / Math.sqrt(own * dot(i, i)));
    const sorted = Float64Array.from(cosines.filter(Number.isFinite)).sort();
    if (!sorted.length) return null;
    const low = sorted[Math.floor(0.02 * sorted.length)], high = sorted[Math.max(0, sorted.length - 2)], steps = scene.ramp.length;
    const step = (c) => Math.min(steps - 1, Math.max(0, Math.floor((steps * (c - low)) / (high - low || 1))));
    return {
      name: `cosine with ${scene.ids[unit]}`, ramp: scene.ramp, ends: [low.toFixed(2), high.toFixed(2)], palette: [...scene.ramp, scene.noValue],
      colours: cosines.map((c) => (Number.isFinite(c) ? step(c) : steps)),
      texts: cosines.map((c) => (Number.isFinite(c) ? c.toFixed(2) : "–")),
      keys: sorted.length < cosines.length ? [["no data", scene.noValue]] : [],
    };
  }

  function choose(unit) {
    const similar = unit >= 0 && similarity(unit);
    chosen = similar ? unit : -1;
    layer = similar || scene.layers[menu.selectedIndex];
    const patch = (width, background) => element("span", `display:inline-block;width:${width}px;height:11px;margin:0 4px;background:${background}`);
    legend.replaceChildren(element("span", "margin-right:6px", layer.name + (layer.texts ? "" : ": similar vectors have similar colours")));
    if (layer.ramp) legend.append(element("span", "", layer.ends[0], patch(200, `linear-gradient(90deg,${layer.ramp})`), layer.ends[1]));
    for (const [label, colour] of layer.keys) legend.append(element("span", "", patch(14, colour), label));
    redraw();
  }

  function redraw() {
    tip.style.display = "none";
    if (!pending) requestAnimationFrame(draw);
    pending = true;
  }

  function draw() {
    pending = false;
    const ratio = devicePixelRatio, width = frame.clientWidth, height = frame.clientHeight;
    if (!width) return;
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    pen.setTransform(ratio * view.scale, 0, 0, ratio * view.scale, ratio * view.x, ratio * view.y);
    pen.lineJoin = "round";
    const radius = dotRadius() / view.scale;
    const paint = (s, isDot, fill, edge, pixels) => {
      if (s.right * view.scale + view.x < -9 || s.left * view.scale + view.x > width + 9) return;
      if (s.bottom * view.scale + view.y < -9 || s.top * view.scale + view.y > height + 9) return;
      const path = isDot ? new Path2D() : s.path;
      if (isDot) path.arc(s.left, s.top, radius, 0, 2 * Math.PI);
      Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: pixels / view.scale });
      pen.fill(path);
      pen.stroke(path);
    };
    for (const s of under) paint(s, false, "#f2f2f2", "#d4d4d4", 0.6);
    shapes.forEach((s, i) => {
      const fill = layer.palette[layer.colours[i]];
      paint(s, scene.dots, fill, (s.right - s.left + s.bottom - s.top) * view.scale > 20 ? "#fff" : fill, 0.5);
    });
    if (chosen >= 0) paint(shapes[chosen], scene.dots, "#d55e00", "#222", 1.5);
    const most = 120 / view.scale / scene.perKm, power = 10 ** Math.floor(Math.log10(most));
    const km = power * ([5, 2].find((m) => m * power <= most) ?? 1);
    bar.textContent = km < 1 ? `${Math.round(km * 1000)} m` : `${km} km`;
    bar.style.width = km * scene.perKm * view.scale + "px";
  }
}
