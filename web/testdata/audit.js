// Lists what is wrong with the page on show, for anyone who reads it or uses it by keyboard.
(() => {
  const faults = new Set();
  const fault = (what, element) => faults.add(`${what}: ${element.outerHTML.slice(0, 140)}`);
  const channels = (colour) => colour.match(/[\d.]+/g).map((value) => value * (colour.startsWith("color(") ? 255 : 1));
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
      const value = channels(colour)[i] / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0.05);
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour).length === 3 ? colour : background(element.parentElement);
  };

  for (const element of document.body.querySelectorAll("*")) {
    if (!element.checkVisibility() || element.closest("[aria-disabled], :disabled")) continue;
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (hasText && element instanceof HTMLElement) {
      const ratio = luminance(getComputedStyle(element).color) / luminance(background(element));
      if (Math.max(ratio, 1 / ratio) < 4.5) fault("contrast under 4.5", element);
    }
    if (element.matches("a[href], button, summary, input, select, textarea, canvas[tabindex]")) {
      const own = !element.matches("select, textarea") && element.textContent.trim();
      if (!(own || element.ariaLabel || element.labels?.length || element.hasAttribute("aria-labelledby"))) {
        fault("no label", element);
      }
    }
    if (element.id && document.getElementById(element.id) !== element) fault("repeated id", element);
  }
  if (document.querySelectorAll("h1").length !== 1) faults.add("not exactly one h1");
  if (document.documentElement.scrollWidth > innerWidth) faults.add("wider than the window");
  return [...faults];
})();
