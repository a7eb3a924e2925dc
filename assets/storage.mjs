// JSON values in web storage. Where the browser blocks storage, they last until the page is left.

function createStorage(area) {
  const memory = new Map();
  return {
    /** Return the value of `key`, or undefined. */
    get(key) {
      if (memory.has(key)) return memory.get(key);
      try {
        return JSON.parse(window[area].getItem(key)) ?? undefined;
      } catch {
        return undefined;
      }
    },
    /** Store `value`. Undefined removes the key. */
    set(key, value) {
      try {
        if (value === undefined) window[area].removeItem(key);
        else window[area].setItem(key, JSON.stringify(value));
        memory.delete(key);
      } catch {
        memory.set(key, value);
      }
    },
  };
}

export const tabStorage = createStorage("sessionStorage");
export const browserStorage = createStorage("localStorage");
