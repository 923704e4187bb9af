// Enlarges a plot, and lets only one sound play at a time. The page reads well without it.

/** @param {HTMLElement} plot */
function enlarge(plot) {
  const dialog = document.createElement("dialog");
  const close = Object.assign(document.createElement("button"), { textContent: "× Close" });
  const widest = [...plot.querySelectorAll("img")].slice(-1);
  dialog.append(close, ...widest.map((image) => image.cloneNode()));
  dialog.style.cssText = plot.style.cssText;
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const plot = target instanceof Element && target.closest(".plot");
  if (plot instanceof HTMLElement) enlarge(plot);
});

/** @param {Event} event */
function pauseOtherSounds({ target }) {
  if (!(target instanceof HTMLAudioElement)) return;
  for (const sound of document.querySelectorAll("audio")) if (sound !== target) sound.pause();
}

document.addEventListener("play", pauseOtherSounds, { capture: true }); // it does not bubble
