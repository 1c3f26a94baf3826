// Tells the scheduler the browser's time zone, in which it then writes exact times.
import { base } from './page.js';

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone !== document.documentElement.dataset.zone) {
  document.cookie = `jetjob_zone=${zone}; path=${base || '/'}; max-age=31536000; samesite=lax`;
}
