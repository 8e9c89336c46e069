import { startSite } from "./player-98b5bbeecff5f77d/page.js";

const site = {"files":[{"name":"game-b01bd0e77444240b.flpk","size":214},{"name":"73fc7e3cb6ac36e6.flpk","size":592}],"folder":"player-98b5bbeecff5f77d","id":"test-1","isOffline":false,"keepsAwake":true,"touch":{"stick":null,"swipes":[null,null,null,null],"tap":null},"wasmSize":2802309};

export const start = (options) => startSite(site, import.meta.url, options);
