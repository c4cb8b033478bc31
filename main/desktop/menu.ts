import { Menu, type MenuItemConstructorOptions } from "electron";

/** The system's usual menus, with Reload and the developer tools only in the development build. */
export function installMenu(): void {
  const view: MenuItemConstructorOptions[] = [
    { role: "resetZoom" },
    { role: "zoomIn" },
    { role: "zoomOut" },
    { type: "separator" },
    { role: "togglefullscreen" },
  ];
  if (DEV_SERVER_URL !== null) view.push({ type: "separator" }, { role: "reload" }, { role: "toggleDevTools" });
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { role: process.platform === "darwin" ? "appMenu" : "fileMenu" },
      { role: "editMenu" },
      { label: "View", submenu: view },
      { role: "windowMenu" },
    ]),
  );
}
