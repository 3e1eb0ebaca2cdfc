const date = new Date(Date.UTC(2022, 6, 1, 12));
for (const zone of ["Asia/Tokyo", "Europe/Paris", "no such zone"]) {
  process.env.TZ = zone;
  console.log(date.getHours(), date.toLocaleTimeString("en-US"), date.toString().slice(16, 33));
}
