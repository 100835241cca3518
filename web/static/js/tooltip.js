// One tooltip serves every data-tip attribute and every <title> in a chart.

const tooltip = Object.assign(document.createElement("div"), { id: "tooltip", className: "tooltip", hidden: true });
tooltip.setAttribute("role", "tooltip");
document.body.append(tooltip);

/** @type {Element | null} */
let owner = null;

/** @param {EventTarget | null} target */
function ownerOf(target) {
  for (let node = target; node instanceof SVGElement; node = node.parentNode) {
    // Reports keep the <title>. Here the browser would show it a second time.
    const title = node.firstElementChild;
    if (title instanceof SVGTitleElement) {
      node.dataset.tip = title.textContent ?? "";
      title.remove();
    }
  }
  return target instanceof Element ? target.closest("[data-tip]:not([data-tip=''])") : null;
}

/**
 * @param {Element | null} element
 * @param {number} x
 * @param {number} y
 */
function show(element, x = 0, y = 0) {
  owner?.removeAttribute("aria-describedby");
  owner = element;
  tooltip.hidden = !element;
  if (!element) return;
  element.setAttribute("aria-describedby", tooltip.id);
  tooltip.textContent = element.getAttribute("data-tip");
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(8, Math.min(x, document.documentElement.clientWidth - width - 8))}px`;
  tooltip.style.top = `${y + height + 8 > innerHeight ? Math.max(8, y - height - 30) : y}px`;
}

function showFocused() {
  const element = document.activeElement?.matches(":focus-visible") ? ownerOf(document.activeElement) : null;
  const box = element?.getBoundingClientRect();
  show(element, box?.left, (box?.bottom ?? 0) + 6);
}

addEventListener("pointermove", (event) => show(ownerOf(event.target), event.clientX + 12, event.clientY + 18));
addEventListener("focusin", showFocused);
addEventListener("scroll", showFocused, true);
addEventListener("focusout", () => show(null));
addEventListener("keydown", (event) => event.key === "Escape" && show(null));
document.documentElement.addEventListener("pointerleave", () => show(null));
