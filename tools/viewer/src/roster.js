// The list of agents. Only the rows in sight exist, so that it costs the same for any number.
import { healthColor } from "viewer/common/colors.js";
import { element, setText } from "viewer/common/dom.js";
import { formatCount } from "viewer/common/format.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */

const ROW_HEIGHT = 40;

class Row {
  /** @type {Agent | null} */
  agent = null;
  name = element("span", "name");
  doing = element("span", "doing");
  health = element("i");
  element = element("button", {}, this.name, this.doing, element("span", "meter", this.health));

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.element.addEventListener("click", () => player.choose(this.agent));
  }

  /**
   * @param {Agent | undefined} agent
   * @param {number} index
   */
  show(agent, index) {
    const { tick } = this.player;
    this.element.hidden = !agent;
    this.agent = agent ?? null;
    if (!agent) return;
    const share = agent.present(tick) ? agent.share("hp", tick) : 0;
    setText(this.name, agent.name);
    setText(this.doing, agent.doing(tick) || agent.type.name);
    this.element.style.top = `${index * ROW_HEIGHT}px`;
    this.element.style.setProperty("--team", agent.color);
    this.element.classList.toggle("chosen", agent === this.player.agent);
    this.element.classList.toggle("absent", !agent.present(tick) || agent.dead(tick));
    this.health.style.width = `${share * 100}%`;
    this.health.style.background = healthColor(share);
  }
}

/**
 * Missiles are many and brief, so they are listed only when they are searched for.
 * @param {Agent[]} agents
 * @param {string} search
 */
function matching(agents, search) {
  if (!search) return agents.filter((agent) => agent.body !== "missile");
  const holds = (/** @type {string | null} */ text) =>
    text?.toLowerCase().includes(search.toLowerCase());
  return agents.filter(({ name, type, team }) => holds(name) || holds(type.name) || holds(team));
}

/** @param {Player} player */
export function roster(player) {
  const label = "Find by name, type or team";
  const search = element("input", {
    type: "search",
    placeholder: "Find…",
    title: label,
    "aria-label": label,
  });
  const count = element("span", "count");
  const track = element("div", "track");
  const list = element("div", "list", track);
  /** @type {Row[]} */
  const rows = [];
  /** @type {Agent[]} */
  let agents = [];
  /** @type {Agent | null} */
  let revealed = null;
  // Measuring forces a layout, so it is done on a change and not in every frame.
  let sight = { top: 0, height: 0 };
  const measure = () => {
    sight = { top: list.scrollTop, height: list.clientHeight };
    player.redraw();
  };
  const filter = () => {
    agents = matching(player.run.agents, search.value);
    track.style.height = `${agents.length * ROW_HEIGHT}px`;
    setText(count, formatCount(agents.length));
    player.redraw();
  };

  player.watch(() => {
    if (revealed !== player.agent && player.agent && agents.includes(player.agent)) {
      const top = agents.indexOf(player.agent) * ROW_HEIGHT;
      const lowest = top + ROW_HEIGHT - list.clientHeight;
      list.scrollTop = Math.max(Math.min(list.scrollTop, top), lowest);
      measure();
    }
    revealed = player.agent;
    while ((rows.length - 1) * ROW_HEIGHT < sight.height) rows.push(new Row(player));
    if (track.childElementCount < rows.length) track.append(...rows.map((row) => row.element));
    const first = Math.floor(sight.top / ROW_HEIGHT);
    rows.forEach((row, i) => row.show(agents[first + i], first + i));
  });
  filter();
  new ResizeObserver(measure).observe(list);
  list.addEventListener("scroll", measure);
  search.addEventListener("input", filter);
  search.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") player.choose(player.run.byName.get(search.value) ?? agents[0] ?? null);
    if (key === "Enter" || key === "Escape") search.blur();
  });
  return element("nav", "roster", element("h2", {}, "Agents", count), search, list);
}
