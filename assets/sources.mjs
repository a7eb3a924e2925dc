// The last address at which each source was shown, so that coming back restores its rows and columns.
import {addReplyListener, addRequestHook} from "./connection.mjs";
import {tabStorage} from "./storage.mjs";

const MAX_SOURCES = 30;
const SOURCE_FIELDS = ["data", "example"];

const listVisits = () => tabStorage.get("sources") ?? [];

addReplyListener(({page, address, files, data: [source, example, file]}) => {
  if (page === "lessons" || files.outdated) return;
  const key = source === "example" ? `example:${example}` : source;
  const others = listVisits().filter((visit) => visit.key !== key);
  tabStorage.set("sources", [{key, address, file: source === "file" ? file : ""}, ...others].slice(0, MAX_SOURCES));
});

addRequestHook((request) => {
  const visits = listVisits().filter(({file, address}) => !file || file === request.files?.upload || address.includes("shared="));
  const addresses = visits.map((visit) => visit.address);
  const selectsSource = (change) => SOURCE_FIELDS.includes(change.control) || (change.data && Object.keys(change).length === 1);
  request.changes = request.changes.flatMap((change) => (selectsSource(change) ? [change, {previous_addresses: addresses}] : [change]));
});
