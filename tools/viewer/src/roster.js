// The list of agents. Only the rows in sight exist, so that it costs the same for any number.
import { healthColor } from "viewer/common/colors.js";
import { element, keepChildren, nameTag, setText } from "viewer/common/dom.js";
import { formatCount } from "viewer/common/format.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */

const ROW_HEIGHT = 40;
const SPARE_ROWS = 2; // beyond each edge, for Tab to go to

class Row {
  doing = element("span", "doing");
  health = element("i");

  /**
   * @param {Player} player
   * @param {string} name
   */
  constructor(player, name) {
    const meter = element("span", "meter", this.health);
    this.player = player;
    this.element = element("button", {}, nameTag(name, "name"), this.doing, meter);
    this.element.addEventListener("click", () =>
      player.choose(player.run.byName.get(name) ?? null),
    );
  }

  /**
   * @param {Agent} agent
   * @param {number} index
   */
  show(agent, index) {
    const { tick } = this.player;
    const share = agent.present(tick) ? agent.share("hp", tick) : 0;
    const doing = agent.doing(tick) || agent.type.name;
    setText(this.doing, doing);
    if (this.doing.title !== doing) this.doing.title = doing;
    this.element.style.top = `${index * ROW_HEIGHT}px`;
    this.element.style.setProperty("--team", agent.color);
    this.element.classList.toggle("chosen", agent === this.player.agent);
    this.element.classList.toggle("absent", !agent.present(tick) || agent.dead(tick));
    this.health.style.width = `${share * 100}%`;
    this.health.style.background = healthColor(share);
  }
}

/** @param {Player} player */
function searchBox(player) {
  const label = "Find by name, type or team; * stands for any letters";
  const attributes = { type: "search", placeholder: "Find…", title: label, "aria-label": label };
  const search = element("input", attributes);
  search.addEventListener("input", () => {
    player.search = search.value;
    player.redraw();
  });
  search.addEventListener("keydown", ({ key }) => {
    const named = player.run.byName.get(search.value.trim());
    if (key === "Enter") player.choose(named ?? player.listed()[0] ?? null);
    if (key === "Enter" || key === "Escape") search.blur();
  });
  return search;
}

/** @param {Player} player */
export function roster(player) {
  const count = element("span", "count");
  const track = element("div", "track");
  const list = element("div", { class: "list", tabindex: "-1" }, track);
  /** @type {Map<string, Row>} */
  let rows = new Map();
  /** @type {string | undefined} */
  let revealed;
  // Measuring forces a layout, so it is done on a change and not in every frame.
  let sight = { top: 0, height: 0 };
  const measure = () => {
    sight = { top: list.scrollTop, height: list.clientHeight };
    draw();
  };
  const draw = () => {
    const first = Math.max(Math.floor(sight.top / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = Math.ceil((sight.top + sight.height) / ROW_HEIGHT) + SPARE_ROWS;
    const shown = player.listed().slice(first, end);
    rows = new Map(shown.map(({ name }) => [name, rows.get(name) ?? new Row(player, name)]));
    shown.forEach((agent, i) => rows.get(agent.name)?.show(agent, first + i));
    keepChildren(
      track,
      [...rows.values()].map((row) => row.element),
    );
  };
  /** @param {number} top of a row */
  const reveal = (top) => {
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW_HEIGHT - list.clientHeight);
    measure();
  };

  player.watch(() => {
    const { agent } = player;
    const agents = player.listed();
    track.style.height = `${agents.length * ROW_HEIGHT}px`;
    setText(count, formatCount(agents.length));
    if (agent && revealed !== agent.name && agents.includes(agent))
      reveal(agents.indexOf(agent) * ROW_HEIGHT);
    revealed = agent?.name;
    draw();
  });
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(list);
  list.addEventListener("scroll", measure);
  track.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.matches(":focus-visible")) reveal(target.offsetTop);
  });
  return element("nav", "roster", element("h2", {}, "Agents", count), searchBox(player), list);
}
