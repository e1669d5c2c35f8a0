const { requireUser } = require("@billing/single-sign-on");
const { Router } = require("express");
const mongoose = require("mongoose");

const Order = mongoose.model("Order", { user: String, isPaid: Boolean });
const router = Router();

router.get("/done", requireUser, async (req, res) => {
  await Order.updateMany({ user: req.user.id }, { isPaid: true });
  const next = req.query.next ?? "/invoices";
  res.redirect(next);
});

module.exports = router;
