// The whole applications that `scripts/with-servers` has started, as pages to read.

const {
  AXREF_RECORDED_GITEA: gitea,
  AXREF_RECORDED_JUPYTER: jupyter,
  AXREF_RECORDED_STREAMLIT: streamlit,
  AXREF_SERVER_PASSWORD: password,
} = process.env;
const ISSUES = 20;

/**
 * @param {string} path
 * @param {object} body
 */
function post(path, body) {
  const headers = {
    authorization: `Basic ${btoa(`keeper:${password}`)}`,
    "content-type": "application/json",
  };
  return fetch(`${gitea}/api/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

/** @returns {Promise<import("./tables.mjs").Page[]>} */
export async function serverPages() {
  if (!gitea) return [];
  await post("user/repos", { name: "notes", auto_init: true });
  for (let number = 1; number <= ISSUES; number++)
    await post("repos/keeper/notes/issues", { title: `Task ${number}` });
  return [
    { name: "Gitea", url: `${gitea}/keeper/notes/issues`, path: "" },
    {
      name: "JupyterLab",
      url: `${jupyter}/lab?token=${password}`,
      path: "",
      ready:
        "!!document.querySelector('.jp-LauncherCard') && !document.querySelector('#jupyterlab-splash')",
    },
    {
      name: "Streamlit",
      url: `${streamlit}/`,
      path: "",
      ready:
        "/Compute/.test(document.body.innerText) && !document.querySelector('[data-testid=stSkeleton]')",
    },
  ];
}
