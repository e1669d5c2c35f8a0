const express = require("express");
const mongoose = require("mongoose");

async function main() {
  if (!process.env.MONGODB_URI) throw new Error("MONGODB_URI is not set");
  await mongoose.connect(process.env.MONGODB_URI);
  express().use("/billing", require("./routes/checkout")).listen(process.env.PORT ?? 3000);
}

main();
