// Asks the program that serves the page. src/web/site.h says how.

const GONE = "tickfray has ended, or does not answer.";

/**
 * Fails with the program's own words.
 * @param {string} route
 * @param {object} params
 * @returns {Promise<any>}
 */
export async function ask(route, params) {
  const response = await fetch(route, { method: "POST", body: JSON.stringify(params) }).catch(
    () => null,
  );
  const text = await response?.text().catch(() => undefined);
  // A program that was started again has another token.
  if (text === undefined || response?.status === 403) throw new Error(GONE);
  if (!response?.ok) throw new Error(text);
  return JSON.parse(text);
}

/** @param {unknown} failure */
export function reasonOf(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}

/**
 * Calls `look` again and again, one call at a time, while the page can be seen. Returns a function
 * that cuts the present rest short.
 * @param {() => Promise<number>} look gives the milliseconds to rest for
 * @param {(reason: string) => void} failed
 */
export function poll(look, failed) {
  const RETRY_MS = 1000;
  let [hurried, wake] = [false, () => {}];
  const hurry = () => {
    hurried = true;
    wake();
  };
  const loop = async () => {
    for (;;) {
      hurried = false;
      const rest = await (document.hidden
        ? RETRY_MS
        : look().catch((failure) => {
            failed(reasonOf(failure));
            return RETRY_MS;
          }));
      if (hurried) continue;
      await new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(wake, rest);
      });
    }
  };
  document.addEventListener("visibilitychange", hurry);
  loop();
  return hurry;
}
