"use strict";

/** A canvas's context, cleared, in CSS pixels. */
function surface(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

/** What a style sheet's colour comes to, in the theme of the moment. */
function colour(variable, className = "") {
  const probe = document.body.appendChild(Object.assign(document.createElement("i"), { className }));
  probe.style.color = `var(${variable})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
